# A script that fills TEMPLATE from what `VIZC --help` prints, so the options are listed once. It writes PAGE.gz.
cmake_minimum_required(VERSION 3.20)

execute_process(COMMAND "${VIZC}" --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
string(REPLACE "'" "\\(aq" help "${help}")
string(REPLACE "~" "\\(ti" help "${help}")

# The lines from `heading` to the next empty one, as tagged paragraphs. A tag ends at two blanks.
function(tagged_paragraphs variable heading)
    if(NOT help MATCHES "${heading}(([^\n]+\n)+)")
        message(FATAL_ERROR "The help has no part that starts with '${heading}'")
    endif()
    string(REGEX REPLACE "\n          +" " " text "\n${CMAKE_MATCH_1}")
    string(REGEX REPLACE "\n([^ \n])" "\n.PP\n\\1" text "${text}")
    string(REGEX REPLACE "\n +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(STRIP "${text}" text)
    set(${variable} "${text}" PARENT_SCOPE)
endfunction()

tagged_paragraphs(SYNOPSIS "Usage:")
tagged_paragraphs(OPTIONS "Options:\n")
tagged_paragraphs(ENVIRONMENT "Environment:\n")
string(REGEX MATCH "Passes: [^\n]+" PASSES "${help}")
configure_file("${TEMPLATE}" "${PAGE}" @ONLY)
file(ARCHIVE_CREATE OUTPUT "${PAGE}.gz" PATHS "${PAGE}" FORMAT raw COMPRESSION GZip)
