"""The frozen values that the public API takes and returns. `docman` exports them all."""

from docman.types.backup import *
from docman.types.captions import *
from docman.types.documents import *
from docman.types.evaluation import *
from docman.types.exports import *
from docman.types.files import *
from docman.types.hosts import *
from docman.types.identity import *
from docman.types.labels import *
from docman.types.opinions import *
from docman.types.plain import as_json as as_json
from docman.types.questions import *
from docman.types.review import *
from docman.types.sessions import *
from docman.types.topics import *
