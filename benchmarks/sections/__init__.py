"""The benchmark's sections. Each module has a function `run_section(bench)`."""

import pkgutil

SECTION_NAMES = sorted(module.name for module in pkgutil.iter_modules(__path__))
