"""What BUILD files declare: labels, rules, globs and visibility."""
