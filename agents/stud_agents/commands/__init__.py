"""One module for each `stud` command. Each has `main(arguments) -> exit status`."""
