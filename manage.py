#!/usr/bin/env python
from memoryadmin.cli import main

if __name__ == "__main__":
    main()
