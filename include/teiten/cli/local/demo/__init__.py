"""Made-up shops on loopback, and a deployment that has watched them for five weeks."""
