"""What each run saw and published: deliveries, manifests and releases."""
