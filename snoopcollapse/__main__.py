from snoopcollapse.cli import main

main()
