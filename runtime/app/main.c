/* The entry point of an executable. */
#include "viz/program.h"

extern const VizProgram viz_program;

int main(int argc, char **argv)
{
    return viz_main(&viz_program, argc, argv);
}
