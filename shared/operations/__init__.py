"""Every change that staff can make. Commands, pages, the API and import only call these."""
