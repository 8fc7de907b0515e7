from swarmsum.cli import main

main()
