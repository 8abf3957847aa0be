"""Engines that solve a Model. `base` defines their interface."""
