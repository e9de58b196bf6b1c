import people.forth
