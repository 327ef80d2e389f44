name: permission-canvas
version: "0.0.0-stand-in"
