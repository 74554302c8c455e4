"""The modules of afield.platform, for Windows 10 and later. Their twins in `linux` say more."""
