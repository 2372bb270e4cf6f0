# User stacks are right, or said to be missing.
cp "$PROGRAMS/nested" .
run ftctl trace -f json --ustack u:./nested:leaf -- ./nested 2
if [[ $(uname -r) == 6.1.* ]]; then
	has err 'user stacks will be empty'
	has out '"ustack":\[\]'
else
	lacks err 'user stacks'
	has out '"ustack":\["leaf","descend","descend","main"'
fi
