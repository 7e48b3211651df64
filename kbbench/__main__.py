from kbbench.cli import main

main(prog_name="kbbench")
