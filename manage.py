#!/usr/bin/env python
from agentsite.cli import main

if __name__ == "__main__":
    main()
