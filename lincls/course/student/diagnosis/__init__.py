"""Names the mistakes that recur in every set, so that no author has to list them.

Each finding rests on something that was seen on the public cases. None changes a mark.
"""
