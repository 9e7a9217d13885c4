package secret

import "strings"

// An alphabet lists the bytes of a token's body besides letters and digits.
type alphabet string

const (
	plain   alphabet = ""
	urlSafe alphabet = "_-"
	dotted  alphabet = "_-."
	base64  alphabet = "+/="
)

func (a alphabet) has(c byte) bool { return isAlnum(c) || strings.IndexByte(string(a), c) >= 0 }

// A format is a token that its issuer marks with a prefix.
type format struct {
	prefix, kind string
	body         alphabet
	// least is the shortest body.
	least int
}

// formats has longer prefixes before the shorter ones that they begin with.
var formats = [...]format{
	{"ghp_", "GitHub token", plain, 30},
	{"gho_", "GitHub token", plain, 30},
	{"ghu_", "GitHub token", plain, 30},
	{"ghs_", "GitHub token", plain, 30},
	{"ghr_", "GitHub token", plain, 30},
	{"github_pat_", "GitHub token", urlSafe, 40},
	{"glpat-", "GitLab token", dotted, 20},
	{"gldt-", "GitLab token", urlSafe, 20},
	{"glrt-", "GitLab token", dotted, 20},
	{"glptt-", "GitLab token", urlSafe, 20},
	{"AKIA", "AWS access key", plain, 16},
	{"ASIA", "AWS access key", plain, 16},
	{"AIza", "Google API key", urlSafe, 35},
	{"GOCSPX-", "Google client secret", urlSafe, 24},
	{"ya29.", "Google access token", dotted, 40},
	{"sk-ant-", "Anthropic key", urlSafe, 24},
	{"sk-or-", "OpenRouter key", urlSafe, 32},
	{"sk-proj-", "OpenAI key", urlSafe, 24},
	{"sk-svcacct-", "OpenAI key", urlSafe, 24},
	{"sk-admin-", "OpenAI key", urlSafe, 24},
	{"sk-", "API key", plain, 32},
	{"sk_live_", "Stripe key", plain, 16},
	{"rk_live_", "Stripe key", plain, 16},
	{"whsec_", "webhook secret", base64, 24},
	{"xoxb-", "Slack token", urlSafe, 20},
	{"xoxp-", "Slack token", urlSafe, 20},
	{"xoxa-", "Slack token", urlSafe, 20},
	{"xoxs-", "Slack token", urlSafe, 20},
	{"xapp-1-", "Slack token", urlSafe, 20},
	{"hooks.slack.com/services/", "Slack webhook", "/", 40},
	{"npm_", "npm token", plain, 36},
	{"pypi-AgE", "PyPI token", urlSafe, 40},
	{"rubygems_", "RubyGems key", plain, 48},
	{"dckr_pat_", "Docker token", urlSafe, 24},
	{"hf_", "Hugging Face token", plain, 34},
	{"gsk_", "Groq key", plain, 48},
	{"xai-", "xAI key", plain, 60},
	{"pplx-", "Perplexity key", plain, 40},
	{"r8_", "Replicate token", plain, 36},
	{"SG.", "SendGrid key", dotted, 60},
	{"dop_v1_", "DigitalOcean token", plain, 60},
	{"doo_v1_", "DigitalOcean token", plain, 60},
	{"shpat_", "Shopify token", plain, 32},
	{"shpss_", "Shopify token", plain, 32},
	{"sq0atp-", "Square token", urlSafe, 22},
	{"sq0csp-", "Square token", urlSafe, 40},
	{"hvs.", "Vault token", urlSafe, 24},
	{"dp.pt.", "Doppler token", plain, 40},
	{"dp.st.", "Doppler token", dotted, 40},
	{"ops_eyJ", "1Password token", urlSafe, 60},
	{"sbp_", "Supabase token", plain, 40},
	{"sb_secret_", "Supabase key", urlSafe, 24},
	{"pscale_tkn_", "PlanetScale token", urlSafe, 32},
	{"pscale_pw_", "PlanetScale password", urlSafe, 32},
	{"nfp_", "Netlify token", plain, 32},
	{"pul-", "Pulumi token", plain, 40},
	{"lin_api_", "Linear key", plain, 40},
	{"ntn_", "Notion token", plain, 40},
	{"figd_", "Figma token", urlSafe, 36},
	{"ATATT3", "Atlassian token", "_-=", 60},
	{"PMAK-", "Postman key", urlSafe, 50},
	{"glsa_", "Grafana token", urlSafe, 40},
	{"sntrys_", "Sentry token", "+/=_", 60},
	{"sntryu_", "Sentry token", plain, 60},
	{"tskey-", "Tailscale key", urlSafe, 30},
	{"AGE-SECRET-KEY-1", "age key", plain, 58},
}

// shortestToken is the length of the shortest text that fits a format.
const shortestToken = 20

// formats looks for a known format starting in the word text[start:end].
func (s *scanner) formats(start, end int) {
	for i := start; i < end; i++ {
		if i < s.tokenEnd || i > start && isAlnum(s.text[i-1]) {
			continue
		}
		switch rest := s.text[i:]; {
		case len(rest) < shortestToken:
			return
		case strings.HasPrefix(rest, "-----BEGIN "):
			s.privateKey(i)
		case strings.HasPrefix(rest, "eyJ"):
			s.jwt(i)
		case strings.HasPrefix(rest, "nonce_"):
			s.nonce(i)
		case end-i >= shortestToken/2 || end < len(s.text) && s.text[end] == '.':
			s.prefixed(i)
		}
	}
}

func (s *scanner) prefixed(start int) {
	rest := s.text[start:]
	for i := range formats {
		f := &formats[i]
		if f.prefix[0] != rest[0] || !strings.HasPrefix(rest, f.prefix) {
			continue
		}
		from := start + len(f.prefix)
		end := s.run(from, f.body.has)
		body := strings.TrimRight(s.text[from:end], ".")
		if len(body) < f.least {
			continue
		}
		s.tokenEnd = end
		if f.kind != "AWS access key" || len(body) == f.least && body == strings.ToUpper(body) {
			s.found = append(s.found, Finding{f.kind, start, from + len(body), !isPlaceholder(body)})
		}
		return
	}
}

// nonce is a receipt's. It is masked so that the ledger never holds one, but it stops no action.
func (s *scanner) nonce(start int) {
	from := start + len("nonce_")
	if end := s.run(from, plain.has); end-from == 32 {
		s.tokenEnd = end
		s.found = append(s.found, Finding{"nonce", start, end, false})
	}
}

// jwt is never certain: most are short-lived, made for a test or meant to be public.
func (s *scanner) jwt(start int) {
	end := s.run(start, dotted.has)
	s.tokenEnd = end
	token := strings.TrimRight(s.text[start:end], ".")
	if strings.Count(token, ".") >= 2 && len(token) >= 2*shortestToken {
		s.found = append(s.found, Finding{Kind: "JWT", Start: start, End: start + len(token)})
	}
}

// privateKey reads a PEM block, which may be cut short or split over the
// string literals of a program.
func (s *scanner) privateKey(start int) {
	const dashes, shortestLine = "-----", 16
	labelEnd := s.run(start+len(dashes), func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	if !strings.Contains(s.text[start:labelEnd], "PRIVATE KEY") || !strings.HasPrefix(s.text[labelEnd:], dashes) {
		return
	}
	from := labelEnd + len(dashes)
	end, longest, unbroken := from, 0, true
	i := from
	for i < len(s.text) && !strings.HasPrefix(s.text[i:], dashes) && (!s.json || s.text[i] != '"') {
		switch c := s.text[i]; {
		case base64.has(c):
			line := s.run(i, base64.has) - i
			i += line
			if unbroken || line >= shortestLine && longest >= shortestLine {
				end = i
			}
			longest = max(longest, line)
		case c == '\\':
			i = s.afterEscape(i)
		default:
			unbroken = unbroken && strings.IndexByte(" \t\r\n:,-", c) >= 0
			i++
		}
	}
	if strings.HasPrefix(s.text[i:], dashes+"END ") && (unbroken || longest >= 2*shortestLine) {
		end = s.run(i, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' || c == '-' })
		end = i + strings.LastIndexByte(s.text[i:end], '-') + 1
	} else if end == from || longest < shortestLine {
		return
	}
	s.tokenEnd = end
	s.found = append(s.found, Finding{"private key", start, end, longest >= shortestLine})
}

func isPlaceholder(body string) bool {
	body = strings.ToLower(body)
	for _, mark := range [...]string{
		"example", "xxxxxx", "00000000", "your", "placeholder", "redacted", "dummy", "fake", "changeme", "replace", "notareal",
	} {
		if strings.Contains(body, mark) {
			return true
		}
	}
	return false
}
