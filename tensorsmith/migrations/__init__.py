"""Opening what earlier releases stored. No other code knows their forms or their ids."""
