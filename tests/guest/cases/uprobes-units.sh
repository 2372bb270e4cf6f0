# Values by the types of the probe's own unit. The host case debug-forms has the other forms.
run ftctl trace -f json "u:$PROGRAMS/twins:visit ((struct ctx *)opaque)->id" \
	"u:$PROGRAMS/twins:take p->id n" -- "$PROGRAMS/twins"
same "$(events '.fields[]')" '22 22 7'
