#!/usr/bin/env node
// The first release's command, whose path the files that its `init` wrote may name.
import './command.cjs';
