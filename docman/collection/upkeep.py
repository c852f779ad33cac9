from docman.collection.base import Part


class Upkeep(Part):
    pass
