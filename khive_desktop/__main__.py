from khive_desktop.cli.main import main

main()
