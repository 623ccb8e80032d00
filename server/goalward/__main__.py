from goalward.cli.main import main

main()
