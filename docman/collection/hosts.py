from docman.collection.base import Part


class Hosts(Part):
    pass
