"""What compiled code needs and stud does not."""
