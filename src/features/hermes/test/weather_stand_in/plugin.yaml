name: weather
version: 1.0.0
description: Answers as the Weather plugin's wx_global does, without the network.
