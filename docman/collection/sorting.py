from docman.collection.base import Part


class Sorting(Part):
    pass
