"""What every screen shares: keys, bars, dialogs and slow work."""
