"""The author's workbench, which `twisted-games dev` serves."""
