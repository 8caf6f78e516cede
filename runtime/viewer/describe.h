/* What the page is told of a program, and of a run. */
#pragma once
#include "viewer/session.h"

void describe_program(Reply *reply, const Session *session);
/* Its steps, strands and text, and the inputs as the program has left them. */
void describe_run(Reply *reply, Session *session, bool wants_histogram);
