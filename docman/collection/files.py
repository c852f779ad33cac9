from docman.collection.base import Part


class Files(Part):
    pass
