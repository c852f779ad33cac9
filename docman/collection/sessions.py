from docman.collection.base import Part


class Sessions(Part):
    pass
