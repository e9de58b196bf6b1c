def later():
    import people.forth
