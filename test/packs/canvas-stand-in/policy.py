class Policy(dict):
    @classmethod
    def from_dict(cls, settings):
        return cls({rule["label"]: rule["level"] for rule in settings["rules"]})
