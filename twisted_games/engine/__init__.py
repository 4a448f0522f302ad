"""One match: rules, views, dice and search. It knows no player and no room."""
