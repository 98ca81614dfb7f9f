"""Plain values: claims, events, results and errors. Nothing here touches a disk."""
