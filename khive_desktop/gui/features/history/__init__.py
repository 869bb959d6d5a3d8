"""The History drawer: the steps, and the trash."""
