from prismlab.cli import main

main()
