name: loopchat
version: 1.0.0
description: A messaging platform on loopback.
kind: platform
