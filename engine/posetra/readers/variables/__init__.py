"""Reading a table whose columns are variables: categories, answers and measurements."""
