"""Bodies from 3D scans."""
