"""How much is accepted before a refusal."""

MIB = 1024 * 1024

FILE_BYTES = 8 * MIB
CONFIG_BYTES = 512 * MIB  # of another program's configuration, in which it may keep its history
MODES = 5_000
ANCESTORS = 16  # of one mode, in its own file
INHERITED_CHARACTERS = 32_000_000  # that all the modes of a file take from their parents
PROBLEMS = 25_000  # in one file, which is refused beyond that
PROBLEMS_SHOWN = 1_000
REPEATS_SHOWN = 100  # other places of one problem
EXAMPLES = 2_000  # that are tried in one file
REGEX_LENGTH = 4_096
REGEX_SECONDS = 0.1
PENDING_APPROVALS = 100
APPROVAL_SECONDS = 600
EXCEPTION_SECONDS = 600  # for which an allowed call may be made
GRANT_SECONDS = 24 * 3600  # for which one may be repeated
MESSAGE_BYTES = 32 * MIB
COMMAND_CHARACTERS = 4_000_000
COMMAND_WORDS = 50_000  # counting each operator, and each quoted or expanded part of a word
PATTERNS = 2_000  # in one `deny` list
FOLDER_ENTRIES = 100_000  # that are looked at for one folder or wildcard of a command
CONFINED_ENTRIES = 1_000_000  # in the project of a confined command
PREVIEW_CHARACTERS = 200_000  # of a command or a diff that the user is asked about
SHOWN_CHARACTERS = 2_000  # of a reason or a command, in a prompt or the log
RECORDED_FILES = 200_000  # in a checkout in which commands' changes are looked for
RECORDED_FILE_BYTES = 20 * MIB  # of a file that is kept for an undo
RECORDED_CHECKOUT_BYTES = 512 * MIB  # of one checkout's uncommitted files
RECORDED_SMALL_BYTES = 32 * 1024  # of a file that is kept even beyond that
RECORDED_BYTES = 1024 * MIB  # of all earlier versions, compressed
RECORDED_DAYS = 7
PATHS = 10_000  # that one call names
