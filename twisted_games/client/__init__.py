"""What the terminal clients share. They run on asyncio, as prompt_toolkit does."""
