/* The process that runs the program. */
#pragma once

/* Answers the server until it hangs up. The arguments are the program's command line. */
int run_engine(int argc, char **argv);
