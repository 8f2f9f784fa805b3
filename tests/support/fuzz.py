from hypothesis import strategies as st

_NUMBERS = [
    n.to_bytes(4, "little", signed=True) for n in (0, 1, -1, 2, 255, 257, 2**31 - 1, -(2**31))
]


def mutations(data):
    """The bytes with a few places overwritten, cut out or lengthened."""

    def apply(changes):
        result = bytearray(data)
        for place, removed, added in changes:
            result[place : place + (len(added) if removed is None else removed)] = added
        return bytes(result)

    added = st.binary(max_size=6) | st.sampled_from(_NUMBERS)
    change = st.tuples(
        st.integers(0, len(data)), st.sampled_from([None, None, None, 0, 3, 10**6]), added
    )
    return st.lists(change, min_size=1, max_size=4).map(apply)
