"""The training set `invented`: statements in settings, about subjects that look alike."""
