#!/usr/bin/env node
// Outside dist, so that a package manager can link it before the first build.
import { runCommand } from '../dist/command.js';

process.exitCode = await runCommand(process.argv.slice(2));
