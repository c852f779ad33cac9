from docman.collection.base import Part


class Topics(Part):
    pass
