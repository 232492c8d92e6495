"""Every change that staff can make. Commands, pages, the API and import only call these.

An operation takes the store first and the actor last. In one transaction it checks its input, writes through
the store and records an audit row. It raises a `Refusal` if it cannot be done.
"""
