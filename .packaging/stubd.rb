# `make package` fills in the URL and the checksum. This formula has not been run on macOS.
class Stubd < Formula
  desc "HTTP stub server with real network failures"
  url "@URL@"
  sha256 "@SHA256@"
  license "MIT"

  depends_on "pkgconf" => :build
  depends_on xcode: ["16.3", :build]
  depends_on "gnutls"
  depends_on "libfyaml"
  depends_on "libmicrohttpd"
  depends_on "libnghttp2"
  depends_on macos: :ventura
  depends_on "libyaml"
  depends_on "pcre2"

  def install
    ENV["STUBD_PKG_CONFIG"] = "1"
    system "swift", "build", "--disable-sandbox", "--configuration", "release", "--product", "stubd"
    system ".packaging/install", ".build/release/stubd", prefix
    bash_completion.install share/"bash-completion/completions/stubd"
  end

  test do
    system bin/"stubd", "init"
    assert_match "total", shell_output("#{bin}/stubd run -- sh -c 'curl --silent --fail $STUBD_URL/receipts'")
  end
end
