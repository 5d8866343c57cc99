from playproof.cli import main

raise SystemExit(main())
