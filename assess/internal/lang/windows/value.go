package windows

// A value is what is known of an expression or of a pipeline's output.
type value struct {
	// texts holds its strings or paths; none means that it is not known.
	texts []string
	// bash is a pipeline that prints it, and has not been emitted yet.
	bash string
	// origin is a pipeline that has been, and that fetched or decoded it.
	origin string
	// bare marks a word without quotes, which can be a parameter or an operator.
	bare bool
}

const (
	// tooLarge stands for a value beyond a limit. A command that uses one cannot be judged.
	tooLarge = unknown + "(too large)"

	fetches = `curl "$UNKNOWN"`
	decodes = `echo "$UNKNOWN" | base64 -d`
)

func text(texts ...string) value {
	if len(texts) > maxTexts {
		return value{texts: []string{tooLarge}}
	}
	return value{texts: texts}
}

func (v value) all() []string {
	if len(v.texts) == 0 {
		return []string{unknown}
	}
	return v.texts
}

func (v value) first() string { return v.all()[0] }

func (v value) size() (bytes int) {
	for _, t := range v.texts {
		bytes += len(t)
	}
	return bytes
}

// then returns each string of v followed by each of w.
func (v value) then(w value) value {
	out := value{origin: max(v.origin, w.origin)}
	if len(v.all())*len(w.all()) > maxTexts || v.size()*len(w.all())+w.size()*len(v.all()) > maxLength {
		out.texts = []string{tooLarge}
		return out
	}
	for _, a := range v.all() {
		for _, b := range w.all() {
			out.texts = append(out.texts, a+b)
		}
	}
	return out
}
