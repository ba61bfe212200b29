/* Questions to another image about data that only it can reach: a remote method, with the error
 * handling of a Fortran statement and an answer whose size the asker needn't know. */
#ifndef CAF_QUESTION_H
#define CAF_QUESTION_H

#include "bindings/caf/base/buffer.h"
#include "bindings/caf/base/report.h"

/* Serves the pieces at `cursor`, and adds the answer's pieces to `answer`. It is run twice for an
 * answer that is larger than expected. A build has sections/serve.c or accessors/serve.c. */
void caf_serve(char *cursor, caf_buffer_t *answer, const caf_report_t *report);

void caf_questions_start(void);

/* Begins a question, to which the caller adds its pieces. It is freed by being asked or told. */
void caf_question_init(caf_buffer_t *question);

/* The first piece of the answer, which lies in `answer`; or NULL after an error. An answer larger
 * than expected costs a second round trip. */
char *caf_ask(int rank, caf_buffer_t *question, caf_buffer_t *answer, size_t expected_bytes,
              const caf_report_t *report);

/* For a definition, which has no answer. It waits only where it must. */
void caf_tell(int rank, caf_buffer_t *question, const caf_report_t *report);

#endif
