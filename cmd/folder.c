/* Opens the folder that the arguments name. */
#include "cmd/folder.h"

#include "cmd/console.h"

int print_folder(const arguments *args, folder_printer *print) {
    vocab_error err;
    vocab_dataset *dataset = NULL;
    vocab_status rc =
        args->operands.n == 1
            ? vocab_dataset_open(args->operands.at[0], &dataset, &err)
            : vocab_fail(&err, VOCAB_ERR_USAGE, "name one folder that compile wrote; %zu were given", args->operands.n);
    if (!rc) rc = print(dataset, args, &err);
    vocab_dataset_free(dataset);
    /* Only a failed write stops these calls, and finish_stdout judges that. */
    return rc && rc != VOCAB_ERR_STOPPED ? print_error(&err) : EXIT_FITS;
}
